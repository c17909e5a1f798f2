"""What `check` and `vectors` share: the cases, their right answers and the usual mistakes."""
