//! An embeddable runtime that runs ALGAL programs and verifies their receipts.
