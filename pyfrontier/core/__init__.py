"""What every layer shares: errors, checks, compilation, threads and replication."""
