"""The tools, in the order of a lap. Each maps typed arguments to commands, and does no work of its own."""

from lastro.mcp.answers import MORE
from lastro.mcp.tools.binary import BINARY
from lastro.mcp.tools.gate import CHECK, NEXT
from lastro.mcp.tools.live import LIVE
from lastro.mcp.tools.measuring import COMPARE, FIT, FIX, FUZZ, LAB
from lastro.mcp.tools.memory import RECALL, REMEMBER, RULES
from lastro.mcp.tools.pipeline import PIPELINE

TOOLS = {
    tool.name: tool
    for tool in (NEXT, RECALL, PIPELINE, BINARY, LIVE, LAB, COMPARE, FUZZ, FIT, FIX, REMEMBER, RULES, CHECK, MORE)
}
