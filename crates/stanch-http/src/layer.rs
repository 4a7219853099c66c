//! A tower layer that screens the JSON bodies of requests.

use std::{mem, sync::Arc, task, task::Poll};

use axum::BoxError;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::{Request, StatusCode, header, request::Parts};
use axum::response::Response;
use futures_util::future::BoxFuture;
use serde_json::json;
use stanch::{Context, Firewall, Trust};
use stanch_wire::fields::{FieldOptions, FieldScanner, ScreenError, Screened};
use stanch_wire::{Unreadable, body};
use tower::{Layer, Service};

use crate::capacity::{Capacity, Limits};
use crate::intake::{self, Intake, header_text};
use crate::refusal::Refusal;

/// What the application knows about a request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AppContext {
    pub available_tools: Vec<String>,
    pub user_task: String,
    pub system_prompt: String,
    pub trust: Trust,
}

/// The extension of a request that was forwarded without a scan. A scanned one has an
/// `Arc<`[`Screened`]`>` instead, and one without a body has neither.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped(pub Unreadable);

type ContextFactory = dyn Fn(&Parts, &str) -> BoxFuture<'static, AppContext> + Send + Sync;
type ScanCallback = dyn Fn(Arc<Screened>) -> BoxFuture<'static, ()> + Send + Sync;

/// Refuses attacks with 403, and forwards other requests with their safe text in place.
#[derive(Clone)]
pub struct StanchLayer {
    firewall: Firewall,
    scanner: Arc<FieldScanner>,
    capacity: Arc<Capacity>,
    context: Arc<AppContext>,
    context_factory: Option<Arc<ContextFactory>>,
    on_scan: Option<Arc<ScanCallback>>,
}

impl StanchLayer {
    pub fn new(firewall: Firewall) -> Self {
        Self::with_options(firewall, FieldOptions::default()).expect("the defaults are valid")
    }

    pub fn with_options(firewall: Firewall, options: FieldOptions) -> Result<Self, stanch::Error> {
        Ok(Self {
            firewall,
            scanner: FieldScanner::new(options)?.into(),
            capacity: Capacity::new(Limits::default()).into(),
            context: Arc::default(),
            context_factory: None,
            on_scan: None,
        })
    }

    pub fn limits(self, limits: Limits) -> Self {
        Self { capacity: Capacity::new(limits).into(), ..self }
    }

    /// Scans every request in this context.
    pub fn context(self, context: AppContext) -> Self {
        Self { context: context.into(), ..self }
    }

    /// Asks `factory` for each request's context. It gets the head, and the body as text.
    pub fn context_factory<F>(
        self,
        factory: impl Fn(&Parts, &str) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = AppContext> + Send + 'static,
    {
        Self {
            context_factory: Some(Arc::new(move |head, body| Box::pin(factory(head, body)))),
            ..self
        }
    }

    /// Awaits `callback` after each scan, also when the request is then refused.
    pub fn on_scan<F>(self, callback: impl Fn(Arc<Screened>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        Self { on_scan: Some(Arc::new(move |screened| Box::pin(callback(screened)))), ..self }
    }

    /// The body to forward.
    async fn admit(self: Arc<Self>, head: &mut Parts, body: Body) -> Result<Body, Refusal> {
        let (capacity, limit) = (&*self.capacity, self.scanner.options().max_body_size);
        let content_type = header_text(&head.headers, header::CONTENT_TYPE);
        let encoding = header_text(&head.headers, header::CONTENT_ENCODING);
        let mut intake = Intake::new(body, capacity, capacity.limits.body_timeout)?;
        let may_be_json = loop {
            let has_more = intake.advance(capacity).await?;
            match body::may_be_json(&content_type, &encoding, intake.start()) {
                _ if intake.start().is_empty() && !has_more => return Ok(Body::empty()),
                Some(answer) if !intake.start().is_empty() => break answer,
                _ if !has_more => break false,
                _ => {}
            }
        };
        if !may_be_json || !intake.complete(capacity, limit).await? {
            let cause =
                if may_be_json { Unreadable::BodyTooLarge(limit) } else { Unreadable::NotJson };
            return match self.skip(head, cause) {
                Ok(()) => Ok(intake.into_body()),
                Err(refusal) => {
                    intake.discard();
                    Err(refusal)
                }
            };
        }
        let bytes = intake.into_bytes(capacity, limit).await?;
        let screened = match self.screen(head, bytes.clone(), encoding).await? {
            Ok(screened) => Arc::new(screened),
            Err(ScreenError::Unreadable(cause)) => {
                return self.skip(head, cause).map(|()| bytes.into());
            }
            Err(ScreenError::Scan(error)) => return Err(error.into()),
        };
        if let Some(callback) = &self.on_scan {
            callback(screened.clone()).await;
        }
        if !screened.actions().allow_model_input {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "prompt_injection", ""));
        }
        head.extensions.insert(screened.clone());
        let Some(safe) = screened.safe_body() else { return Ok(bytes.into()) };
        intake::describe_rewritten(&mut head.headers, safe.len());
        Ok(intake::hold(safe.to_owned(), capacity)?.into())
    }

    async fn screen(
        self: &Arc<Self>,
        head: &mut Parts,
        bytes: Bytes,
        encoding: String,
    ) -> Result<Result<Screened, ScreenError>, Refusal> {
        let limit = self.scanner.options().max_body_size;
        let mut app = self.context.clone();
        if let Some(factory) = &self.context_factory {
            let (bytes, encoding) = (bytes.clone(), encoding.clone());
            let decode = move || body::decode(&bytes, &encoding, limit).map(String::from);
            let pending = match self.capacity.run(decode).await? {
                Ok(text) => factory(head, &text),
                Err(cause) => return Ok(Err(cause.into())),
            };
            app = pending.await.into();
        }
        let this = self.clone();
        let scan = move || {
            let context = Context {
                available_tools: &app.available_tools,
                user_task: &app.user_task,
                system_prompt: &app.system_prompt,
                trust: app.trust,
                ..Context::default()
            };
            this.scanner.screen(&this.firewall, &body::decode(&bytes, &encoding, limit)?, &context)
        };
        self.capacity.run(scan).await
    }

    fn skip(&self, head: &mut Parts, cause: Unreadable) -> Result<(), Refusal> {
        if self.scanner.options().unscannable.refuses(&cause) {
            return Err(cause.into());
        }
        head.extensions.insert(Skipped(cause));
        Ok(())
    }
}

impl<S> Layer<S> for StanchLayer {
    type Service = StanchService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        StanchService { layer: self.clone().into(), inner }
    }
}

/// A service behind a [`StanchLayer`].
#[derive(Clone)]
pub struct StanchService<S> {
    layer: Arc<StanchLayer>,
    inner: S,
}

impl<S, In, Out> Service<Request<In>> for StanchService<S>
where
    S: Service<Request<Body>, Response = Response<Out>, Future: Send> + Clone + Send + 'static,
    In: HttpBody<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    Out: HttpBody<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response, S::Error>>;

    fn poll_ready(&mut self, context: &mut task::Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<In>) -> Self::Future {
        // The instance that was polled is the one that is ready.
        let fresh = self.inner.clone();
        let (layer, mut inner) = (self.layer.clone(), mem::replace(&mut self.inner, fresh));
        let (mut head, body) = request.map(Body::new).into_parts();
        Box::pin(async move {
            match layer.admit(&mut head, body).await {
                Ok(body) => Ok(inner.call(Request::from_parts(head, body)).await?.map(Body::new)),
                Err(refusal) => Ok(refusal.respond(match refusal.status {
                    StatusCode::FORBIDDEN => json!({"detail": "Prompt injection detected"}),
                    _ => json!({
                        "detail": "Request body could not be scanned",
                        "reason": refusal.code,
                        "message": refusal.message,
                    }),
                })),
            }
        })
    }
}
