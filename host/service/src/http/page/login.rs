//! Signing in. The cookie holds a secret of its own, and never the token.
//!
//! A browser sends a cookie to every port of its host. So each login has its pages under a random
//! path, to which its cookie is limited, and which no other server on the host can know.

use std::sync::Arc;

use axum::Form;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::{App, ErrorPage, Service, access, page, views};
use crate::secret::{hash, random};
use crate::store::LOGIN_TIME;
use crate::{Error, Result, Role, Token};

const COOKIE: &str = "fuelcell=";

/// An approver's browser.
pub(super) struct Login {
    pub token: Token,
    /// The path of the login's pages, as `/s/KEY`.
    pub home: String,
    /// The path and the cookie together.
    secret: String,
}

impl Login {
    /// The token that each form carries, which no other site can read or work out.
    pub fn csrf(&self) -> String {
        hash(["csrf", &self.secret])
    }

    pub fn check_csrf(&self, sent: &str) -> Result<()> {
        // Hashes are compared, so that the time it takes says nothing of the token.
        let is_same = hash([sent]) == hash([&self.csrf()]);
        is_same
            .then_some(())
            .ok_or_else(|| Error::Forbidden("the form is out of date: load the page again".into()))
    }
}

impl FromRequestParts<Arc<Service>> for Login {
    type Rejection = Response;

    async fn from_request_parts(
        parts: &mut Parts,
        service: &Arc<Service>,
    ) -> Result<Self, Response> {
        let stranger = || Redirect::to("/sign-in").into_response();
        // The header is read leniently, since another site's cookie on this host may not be ASCII.
        let headers = parts.headers.get_all(header::COOKIE).iter();
        let cookies =
            Vec::from_iter(headers.map(|it| String::from_utf8_lossy(it.as_bytes()))).join(";");
        let secret = cookies
            .split(';')
            .find_map(|it| it.trim().strip_prefix(COOKIE))
            .ok_or_else(stranger)?;
        let home = Vec::from_iter(parts.uri.path().split('/').take(3)).join("/");
        let secret = [&home, secret].concat();
        let token = service
            .runs
            .store()
            .signed_in(&secret)
            .await
            .map_err(|it| ErrorPage::from(it).into_response())?;
        Ok(Self { token: token.ok_or_else(stranger)?, home, secret })
    }
}

#[derive(Deserialize)]
pub(super) struct SignIn {
    token: String,
}

#[derive(Deserialize)]
pub(super) struct SignOut {
    csrf: String,
}

/// Redirects a plain address to the sign-in page, whose script leads back to it if the browser has
/// a login.
pub(super) async fn find_login(uri: Uri) -> Redirect {
    Redirect::to(&format!("/sign-in#{}", uri.path()))
}

pub(super) async fn form() -> Response {
    page(views::sign_in(None))
}

pub(super) async fn sign_in(
    State(service): App,
    headers: HeaderMap,
    Form(form): Form<SignIn>,
) -> Result<Response, ErrorPage> {
    let refuse = |status, why| Ok((status, page(views::sign_in(Some(why)))).into_response());
    let store = service.runs.store();
    match store.token(&hash([form.token.trim()])).await? {
        None => refuse(StatusCode::UNAUTHORIZED, "That token is unknown, or was revoked."),
        Some(Token { role: Role::Run, .. }) => {
            refuse(StatusCode::FORBIDDEN, "That token lacks the role approve.")
        }
        Some(token) => {
            let is_secure =
                access::text(&headers, header::ORIGIN).is_some_and(|it| it.starts_with("https:"));
            let (home, secret, age) = (format!("/s/{}", random()), random(), LOGIN_TIME.as_secs());
            store.sign_in(&token, &[&*home, &secret].concat()).await?;
            let secure = if is_secure { "; Secure" } else { "" };
            let cookie = format!(
                "{COOKIE}{secret}; Max-Age={age}; Path={home}; HttpOnly; SameSite=Strict{secure}"
            );
            Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&format!("{home}/"))).into_response())
        }
    }
}

pub(super) async fn sign_out(
    State(service): App,
    login: Login,
    Form(form): Form<SignOut>,
) -> Result<Response, ErrorPage> {
    login.check_csrf(&form.csrf)?;
    service.runs.store().sign_out(&login.secret).await?;
    Ok((
        [(header::SET_COOKIE, format!("{COOKIE}; Max-Age=0; Path={}", login.home))],
        Redirect::to("/sign-in"),
    )
        .into_response())
}
