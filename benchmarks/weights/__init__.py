"""Problems with thousands of real genes."""
