"""What is never shown or stored: the `passwords` in addresses, and a job's `variables`."""
