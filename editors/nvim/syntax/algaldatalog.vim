" A lower-case word is a relation outside parentheses, and an atom inside them.
" Of two matches that start together, the later one here wins.

if exists('b:current_syntax')
  finish
endif

syntax match algalDatalogComment /%.*/ contains=@Spell
syntax match algalDatalogKeyword /[:?]-/
syntax match algalDatalogRelation /\<\l\w*/
syntax region algalDatalogTerms start=/(/ end=/)\|\ze[:?]-/ contains=algalDatalogComment,@algalDatalogTerm

syntax match algalDatalogWord /\<\l\w*/ contained
syntax match algalDatalogConstant /\<\%(true\|false\|null\)\>/ contained
syntax match algalDatalogVariable /\<[A-Z_]\w*/ contained
syntax match algalDatalogNumber /-\=\<\d\+\%(\.\d\+\)\=\%([eE][+-]\=\d\+\)\=\>/ contained
syntax region algalDatalogString start=/"/ skip=/\\./ end=/"\|$/ contained
syntax cluster algalDatalogTerm contains=algalDatalogWord,algalDatalogConstant,algalDatalogVariable,algalDatalogNumber,algalDatalogString

highlight default link algalDatalogComment Comment
highlight default link algalDatalogConstant Constant
highlight default link algalDatalogKeyword Keyword
highlight default link algalDatalogNumber Number
highlight default link algalDatalogRelation Function
highlight default link algalDatalogString String
highlight default link algalDatalogVariable Identifier
highlight default link algalDatalogWord String

let b:current_syntax = 'algaldatalog'
