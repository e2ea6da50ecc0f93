"""Which secrets the agents have seen already, from the conversations that they keep on disk.

`stores` lists the files, `records` and `fields` read their strings, `finder` searches those, and
`survey` runs all of that to give one `ExposedSecret` for each. `scrub` then masks them in place.
What is known of a host comes from its `transcripts.py`.
"""
