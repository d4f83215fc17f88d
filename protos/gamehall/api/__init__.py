"""The schemas, and the little code that both ends of the wire share."""
