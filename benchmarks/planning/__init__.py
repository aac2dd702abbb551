"""Planning problems: the default beside an annealer that is tuned for each."""
