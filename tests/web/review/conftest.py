from tests.browsers import browser_name, browsers, open_page  # noqa: F401
from tests.web.viewer.tab import open_replay  # noqa: F401
