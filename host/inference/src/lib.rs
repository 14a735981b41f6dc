//! Runs embedding models and cross-encoders.
