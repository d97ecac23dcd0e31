//! Durable processes, tested through their public interface.

mod cancellation;
mod worked_example;
