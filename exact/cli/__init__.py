"""The command line: arguments, tables and reports. No mathematics."""
