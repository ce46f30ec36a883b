"""One launch in, one probe result out. Knows nothing of storage."""
