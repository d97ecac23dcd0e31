" Most keywords of ALGAL are names outside their place, so they are matched with their neighbours.
" Of two matches that start together, the later one here wins.

if exists('b:current_syntax')
  finish
endif

syntax match algalOperator /[-+*\/%!<>=?]\|&&\|||/
syntax match algalNumber /\<\d\+\%(\.\d\+\)\=\%([eE][+-]\=\d\+\)\=\>/
syntax match algalBoolean /\<\%(true\|false\)\>/
syntax match algalConstant /\<null\>/
syntax match algalFunction /\<\h\w*\ze(/

" Types. Only `text` and `json` are reserved; the others count after something that introduces a type.
syntax match algalType /\<\%(text\|json\|choice\)\>/
syntax match algalType /\<cap\ze\s*"/
syntax match algalType /\%(\<as\s\+\)\@20<=\%(noul\|score\)\>/
syntax match algalType /\%(\%(->\|\<as\s\|\<let\s\+\w\+\s*:\)[[:space:][]*\)\@60<=\<\%(number\|integer\|boolean\|digest\|name\|slug\|uri\|\u\w*\)\>/
syntax match algalFieldType /\<\%(text\|json\|cap\|number\|integer\|boolean\|digest\|name\|slug\|uri\|\u\w*\)\>/ contained
syntax match algalModifier /\<\%(min\|max\)\ze\s\+-\=\d/
syntax match algalModifier /\%(]\s*\)\@20<=\<unique\>/

syntax match algalKeyword /\<\%(budget\|let\|return\|using\|as\|from\|over\|in\|max_items\)\>/
syntax match algalKeyword /\<\%(generate\|decide\|call\)\>/
syntax match algalKeyword /\<\%(approve\|route\|test\)\ze\s*"/
syntax match algalKeyword /\<\%(max_attempts\|max_rounds\)\ze\s\+\d/
syntax match algalKeyword /\<\%(yield\|expect\|until\)\ze\s\+\%(\%(using\|as\|from\|in\|max_items\)\>\|!=\)\@!\%(\w\|[[{("!]\|-\S\)/
syntax match algalKeyword /\<answer\ze\s\+[[:alnum:]_.]\+\s\+with\>/
syntax match algalKeyword /\%(\<answer\s\+[[:alnum:]_.]\+\s\+\)\@200<=with\>/
syntax match algalConstant /\%(\<answer\s.*\%(\<with\|,\)\s*\|^\s*\)\@400<=\<\%(fail\|wait\)\ze\s*\%([,;]\|$\)/
syntax match algalInclude /\<import\>/
syntax match algalConditional /\<\%(if\|else\|match\)\>/
syntax match algalRepeat /\<each\>/
syntax match algalRepeat /\<\%(map\|filter\|fold\|any\|all\|sort\)\ze\s\+over\>/
syntax match algalRepeat /\<repeat\ze\s\+\h\w*\s\+from\>/
syntax match algalException /\%(\<\%(if\|match\)\s\+\)\@20<!\<try\ze\s*{/
syntax match algalException /\%(}\s*\|^\s*\)\@80<=\<catch\ze\%(\s\+\h\w*\)\=\s*{/

syntax match algalStructure /\<\%(closed\s\+\)\=record\ze\s\+\u/ nextgroup=algalRecordName skipwhite
syntax match algalStructure /\<\%(program\|\%(read\|write\)\s\+tool\)\>/ nextgroup=algalProgramName skipwhite
syntax match algalRecordName /\h\w*/ contained nextgroup=algalFields skipwhite skipempty
syntax match algalProgramName /\h\w*/ contained nextgroup=algalParameters skipwhite skipempty
syntax cluster algalTyped contains=algalFieldType,algalModifier,algalKeyword,algalKey,algalString,algalNumber,algalOperator,algalComment
syntax region algalFields start=/{/ end=/}/ contained contains=@algalTyped
syntax region algalParameters start=/(/ end=/)/ contained contains=@algalTyped

" Any word can name a field.
syntax match algalKey /\<\h\w*\ze\s*:/
syntax match algalKey /\.\@1<=\h\w*\>(\@!/

syntax region algalString start=/"/ end=/"\|$/ contains=algalEscape,algalInterpolation,@Spell
syntax region algalString start=/"""/ end=/"""/ contains=algalEscape,algalInterpolation,@Spell
syntax match algalEscape /\\\%(["\\\/bfnrt]\|u\x\{4}\)/ contained
syntax region algalInterpolation matchgroup=algalDelimiter start=/\\(/ end=/)\|$/ contained contains=@algalInserted
syntax region algalParentheses start=/(/ end=/)\|$/ contained contains=@algalInserted
syntax cluster algalInserted contains=algalOperator,algalNumber,algalBoolean,algalConstant,algalFunction,algalKeyword,algalConditional,algalRepeat,algalKey,algalString,algalParentheses

syntax keyword algalTodo TODO FIXME XXX contained
syntax region algalComment start=/\/\// end=/$/ contains=algalTodo,@Spell
syntax region algalComment start=/\/\*/ end=/\*\// contains=algalTodo,@Spell

" The same quotes open and close a multi-line string, and files are small.
syntax sync fromstart

highlight default link algalBoolean Boolean
highlight default link algalComment Comment
highlight default link algalConditional Conditional
highlight default link algalConstant Constant
highlight default link algalDelimiter Special
highlight default link algalEscape SpecialChar
highlight default link algalException Exception
highlight default link algalFieldType Type
highlight default link algalFunction Function
highlight default link algalInclude Include
highlight default link algalKey Identifier
highlight default link algalKeyword Keyword
highlight default link algalModifier StorageClass
highlight default link algalNumber Number
highlight default link algalOperator Operator
highlight default link algalProgramName Function
highlight default link algalRecordName Type
highlight default link algalRepeat Repeat
highlight default link algalString String
highlight default link algalStructure Keyword
highlight default link algalTodo Todo
highlight default link algalType Type

let b:current_syntax = 'algal'
