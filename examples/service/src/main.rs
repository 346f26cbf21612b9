//! Serves on loopback, and prints the address and the tenants' keys as shell variables.

use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use fuelcell_service::{Database, Service};
use tokio::net::TcpListener;

const USAGE: &str = "usage: fuelcell-service DATABASE [PORT]";

#[tokio::main]
async fn main() -> Result<()> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let mut args = std::env::args().skip(1);
    let path = args.next().filter(|path| !path.starts_with('-')).context(USAGE)?;
    let port = args.next().map_or(Ok(0), |port| port.parse()).context(USAGE)?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let database = Database::open(path)?;
    let service = Service::new(database.clone())?;
    for (name, key) in database.keys().await? {
        println!("{}={key}", name.to_uppercase());
    }
    println!("URL=http://{}", listener.local_addr()?);
    Ok(service.serve(listener).await?)
}
