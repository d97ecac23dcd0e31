; Goes after highlights.scm, for the captures that Helix names differently.

(escape_sequence) @constant.character.escape
(number) @constant.numeric
(boolean) @constant.builtin.boolean
