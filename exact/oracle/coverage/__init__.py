"""Whether a bound holds as often as it says, judged without a reference formula."""
