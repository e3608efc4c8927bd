"""The terminal interface. It shows what the engine sends, and computes nothing itself."""
