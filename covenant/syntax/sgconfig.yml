# Given to ast-grep, so that it looks for no other.
ruleDirs: []
