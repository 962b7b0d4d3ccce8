"""What is never shown or stored."""
