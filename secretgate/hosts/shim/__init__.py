"""For hosts that load a JavaScript module where others start a command.

The module that we install is `bridge.js`, which starts the hook, followed by the host's own
`shim.js`, which hands it the host's events. Neither holds a rule or decides anything.
"""
