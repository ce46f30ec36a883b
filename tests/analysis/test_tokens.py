from tests.analysis.surfaces import STRING, obj, surface, tool
from tooldexd.analysis.tokens import surface_tokens, tool_tokens


def test_a_long_description_costs_more():
    short, long = (tool_tokens(tool(description="word " * times)) for times in (8, 800))
    assert 700 < long - short < 1_000


def test_only_what_the_model_is_sent_counts():
    assert tool_tokens(tool(outputSchema=obj(a=STRING))) == tool_tokens(tool())
    assert surface_tokens(surface(tool("a"), tool("b"))) == 2 * tool_tokens(tool("a"))
    assert surface_tokens(surface(instructions="Read this first.")) > 0
