"""What the CLI, the API and the console need beyond the client's public methods.

Each module is one area, built on a client and held to its actor and tenant, as in
`await ApiKeys(client).revoke("ci")`. None of this is exported, so it may change in any release.
"""
