"""What the studies share: measuring, verifying and reporting."""
