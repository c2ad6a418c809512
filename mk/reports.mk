# The HTML report's style sheet is built into the program.
BUILTIN := $(sort $(BUILTIN) harness/report/page/page.css)
