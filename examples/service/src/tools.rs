//! What scripts may do. The tenant comes from the run's context, which no script can set.

use fuelcell::{Call, ToolError, Tools};
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};

use crate::database::Tenant;

pub fn all() -> Tools {
    Tools::new().tool("orders:list", list).tool("orders:refund", refund)
}

#[derive(Serialize)]
struct Order {
    id: i64,
    item: String,
    cents: i64,
    refunded: bool,
}

#[derive(Deserialize)]
struct Refund {
    id: i64,
}

async fn list((): (), call: Call) -> Result<Vec<Order>, ToolError> {
    let orders = tenant(&call).query(|sql, tenant| {
        let select = "SELECT id, item, cents, refunded FROM orders WHERE tenant = ? ORDER BY id";
        let order = |row: &rusqlite::Row| {
            let (id, item, cents, refunded) = row.try_into()?;
            Ok(Order { id, item, cents, refunded })
        };
        sql.prepare(select)?.query_map([tenant], order)?.collect()
    });
    Ok(orders.await?)
}

/// Gives the cents that were refunded.
async fn refund(Refund { id }: Refund, call: Call) -> Result<i64, ToolError> {
    let cents = tenant(&call).query(move |sql, tenant| {
        let update = "UPDATE orders SET refunded = TRUE
            WHERE tenant = ? AND id = ? AND NOT refunded RETURNING cents";
        sql.query_one(update, (tenant, id), |row| row.get(0)).optional()
    });
    cents.await?.ok_or_else(|| ToolError::new(format!("there is no order {id} to refund")))
}

fn tenant(call: &Call) -> &Tenant {
    call.context().expect("every run is given its tenant")
}
