//! ALGAL's wire formats: canonical JSON, manifests, expressions, receipts and bundles.
