# Routes nothing, and so costs what was really used. Add levers or rules to it.
extends: v1.1
routing: "off"
