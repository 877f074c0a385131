"""The MCP server, which offers Lastro's commands to an agent as tools of the Model Context Protocol.

No argument is declared here. A command opts in with `declarations.Offer`, and `tool` derives the tool's arguments,
schema and description from the command's own options and help. `lastro mcp` passes the commands to `server.serve`.
"""
