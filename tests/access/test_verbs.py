import pytest

from tooldexd.access.verbs import likely_successor


@pytest.mark.parametrize(
    ("gone", "names", "successor"),
    [
        ("close_issue", "get_issue resolve_issue close_milestone", "resolve_issue"),
        ("close_issue", "get_issue list_issues reopen_issue", None),
        ("close_issue", "resolve_issue close_issue_by_id", "close_issue_by_id"),
        ("delete_repo", "delete_user removeRepository", "removeRepository"),
        ("delete_repo", "delete_user create_repo", None),
        ("create_page", "wiki_page_create", "wiki_page_create"),
        ("delte_page", "get_page delete_page", "delete_page"),
        ("subscribe_topic", "unsubscribe_topic get_topic", None),
        ("screenshot", "take_screenshot", "take_screenshot"),
        ("", "get_page", None),
    ],
)
def test_a_successor_does_the_same_to_the_same_thing(gone, names, successor):
    assert likely_successor(gone, names.split()) == successor
