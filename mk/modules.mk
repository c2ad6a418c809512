# Vendors' event names.
LDLIBS += -lpfm

# What the differential test compares; see tests/transcript/transcript.c.
$(B)/transcript: $(B)/tests/transcript/transcript.o $(LIB_OBJS)
	$(LINK) -o $@ $^ $(LDLIBS)

e2e: $(B)/transcript

-include $(B)/tests/transcript/transcript.d
