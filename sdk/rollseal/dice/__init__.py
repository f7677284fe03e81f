"""Where faces come from: a seed, and the stream that it makes."""
