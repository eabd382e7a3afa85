# The router without prices, upgrade triggers or effort routing.
extends: v1.1
upgrade: always
downgrade: context
effort: off
