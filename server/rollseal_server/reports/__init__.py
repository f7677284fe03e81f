"""What people are told of entries, by the commands and by the pages alike."""
