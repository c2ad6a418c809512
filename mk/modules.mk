# Vendors' event names.
LDLIBS += -lpfm
