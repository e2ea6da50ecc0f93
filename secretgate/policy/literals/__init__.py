"""How files spell text: which string a span stands in, and what its escapes mean."""
