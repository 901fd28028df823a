"""Why a node was split or was not, in the numbers of the code that pruned."""
