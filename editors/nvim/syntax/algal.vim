" Most keywords of ALGAL are names outside their place, so they are matched with their neighbours.
" Of two matches that start together, the later one here wins.

if exists('b:current_syntax')
  finish
endif

syntax match algalOperator /?\.\|[-+*\/%!<>=?]\|&&\|||/
syntax match algalNumber /\<\d\+\%(\.\d\+\)\=\%([eE][+-]\=\d\+\)\=\>/
syntax match algalBoolean /\<\%(true\|false\)\>/
syntax match algalConstant /\<null\>/
syntax match algalFunction /\<\h\w*\ze(/

" Types. Only `text` and `json` are reserved; the others count after something that introduces a type.
syntax match algalType /\<\%(text\|json\|choice\)\>/
syntax match algalType /\<cap\ze\s*"/
syntax match algalType /\%(\<as\s\+\)\@20<=\%(noul\|score\)\>/
syntax match algalType /\%(\%(->\|\<as\s\|\<let\s\+\w\+\s*:\)[[:space:][]*\)\@60<=\<\%(number\|integer\|boolean\|digest\|name\|slug\|uri\|date\|image\|\u\w*\)\>/
syntax match algalFieldType /\<\%(text\|json\|cap\|number\|integer\|boolean\|digest\|name\|slug\|uri\|date\|image\|\u\w*\)\>/ contained
syntax match algalModifier /\<\%(min\|max\)\ze\s\+-\=\d/
syntax match algalModifier /\%(]\s*\|\d\s\+\)\@20<=\<unique\>/

syntax match algalKeyword /\<\%(budget\|let\|return\|using\|as\|from\|over\|in\|max_items\)\>/
syntax match algalKeyword /\<\%(generate\|decide\|call\)\>/
syntax match algalKeyword /\<\%(approve\|agent\|route\|test\)\ze\s*"/
syntax match algalKeyword /\<\%(max_attempts\|max_rounds\|max_turns\)\ze\s\+\d/
syntax match algalKeyword /\<\%(yield\|expect\|until\)\ze\s\+\%(\%(using\|as\|from\|in\|max_items\)\>\|!=\)\@!\%(\w\|[[{("!]\|-\S\)/
syntax match algalKeyword /\<agent\ze\s\+\%(\h\w*\s\+using\>\|\%(\%(using\|as\|from\|in\|else\|max_\w\+\|route\|until\|yield\|assert\|expect\|let\|return\|history\|ensure\|tools\|within\)\>\)\@!\h\)/
" A clause stands where no operand is due, and has one after it.
syntax match algalKeyword /\%(\%([-+*%!<>=&|,([:]\|??\|\<\%(if\|else\|match\|let\|return\|yield\|expect\|until\|using\|in\|from\|over\|call\|each\|repeat\|answer\|catch\|generate\|assert\)\|\%(\<\%(using\|history\)\s\+\)\@20<!\<\%(history\|ensure\|within\)\)\s*\)\@30<!\<\%(history\|ensure\|within\)\>\ze\s*\%(\%(using\|as\|from\|in\|else\|max_items\|with\)\>\|!=\)\@!\%(\w\|["!]\|\s[[({]\)/
syntax match algalKeyword /\%(\%([-+*%!<>=&|,([:{]\|??\|\<\%(if\|else\|match\|return\|yield\|expect\|until\|using\|in\|from\|generate\|assert\|ensure\)\)\s*\)\@20<!\<tools\ze\s\+\[/ nextgroup=algalOffers skipwhite
syntax region algalOffers start=/\[/ end=/]\|\ze\<\%(max_turns\s\+\d\|let\>\|return\>\)/ contained contains=algalOffer,algalComment
syntax match algalOffer /\h\w*/ contained nextgroup=algalUnattended skipwhite
syntax match algalUnattended /unattended\>/ contained
" `assert` is a name where an operand is due. Before `(`, `[` or `-` it needs an `else`, or to begin a line and stand apart.
syntax match algalKeyword /\%(\%([-+*%!<>=&|,([:]\|??\|\<\%(if\|else\|match\|let\|return\|yield\|expect\|until\|using\|in\|from\|catch\|generate\|assert\)\)\s*\)\@20<!\<assert\>\ze\s*\%(\%(\%(using\|as\|from\|in\|else\|max_items\|with\)\>\|!=\)\@!\%(\w\|[{"!]\)\|[[(-]\%([^{}]\|{[^{}]*}\)\{-}\<else\>\%(\s*{\)\@!\)/
syntax match algalKeyword /\%(^\s*\)\@80<=assert\ze\s\+\%([[(]\|-\S\)/
syntax match algalKeyword /\<answer\ze\s\+[[:alnum:]_.]\+\s\+with\>/
syntax match algalKeyword /\%(\<answer\s\+[[:alnum:]_.]\+\s\+\)\@200<=with\>/
syntax match algalConstant /\%(\<answer\s.*\%(\<with\|,\)\s*\|^\s*\)\@400<=\<\%(fail\|wait\)\ze\s*\%([,;]\|$\)/
syntax match algalInclude /\<import\>/ nextgroup=algalImports skipwhite skipempty
syntax match algalConditional /\<\%(if\|else\|match\)\>/
syntax match algalRepeat /\<each\>/
syntax match algalRepeat /\<\%(map\|filter\|fold\|any\|all\|sort\)\ze\s\+over\>/
syntax match algalRepeat /\<repeat\ze\s\+\h\w*\s\+from\>/
syntax match algalException /\%(\<\%(if\|match\)\s\+\)\@20<!\<try\ze\s*{/
syntax match algalException /\%(}\s*\|^\s*\)\@80<=\<catch\ze\%(\s\+\h\w*\)\=\s*{/

syntax match algalStructure /\<\%(closed\s\+\)\=record\ze\s\+\u/ nextgroup=algalRecordName skipwhite
syntax match algalStructure /\<\%(program\|\%(read\|write\)\s\+tool\)\>/ nextgroup=algalProgramName skipwhite
syntax match algalStructure /\<fn\ze\s\+\h\w*\s*(\%(\_s*\%(\h\w*\s*:\|)\s*->\|\/[\/*]\|\%$\)\)/ nextgroup=algalProgramName skipwhite
syntax match algalStructure /\<union\ze\s\+\u/ nextgroup=algalUnionName skipwhite
syntax match algalUnionName /\h\w*/ contained nextgroup=algalVariants skipwhite skipempty
syntax match algalRecordName /\h\w*/ contained nextgroup=algalFields skipwhite skipempty
syntax match algalProgramName /\h\w*/ contained nextgroup=algalParameters skipwhite skipempty
syntax cluster algalTyped contains=algalFieldType,algalModifier,algalKeyword,algalKey,algalString,algalNumber,algalOperator,algalComment
syntax region algalFields start=/{/ end=/}/ contained contains=@algalTyped
syntax region algalParameters start=/(/ end=/)/ contained contains=@algalTyped,algalDefault
syntax region algalDefault matchgroup=algalOperator start=/=/ end=/\ze\%()\|->\|,\s*\%(\h\w*\s*:\|)\|\/[\/*]\|$\)\)/ contained contains=@algalInserted,algalNested,algalComment
syntax region algalVariants start=/{/ end=/}/ contained contains=algalVariant,algalComment
syntax match algalVariant /\h\w*/ contained nextgroup=algalFields skipwhite skipempty
syntax region algalImports start=/{/ end=/}\|\ze\<from\s*"/ contained contains=algalImported,algalImportedType,algalImportedAs,algalComment
syntax match algalImported /\<\h\w*/ contained
syntax match algalImportedType /\<\u\w*/ contained
syntax keyword algalImportedAs as contained

" Any word can name a field.
syntax match algalKey /\<\h\w*\ze\s*:/
syntax match algalKey /\.\@1<=\h\w*\>(\@!/

syntax region algalString start=/"/ end=/"\|$/ contains=algalEscape,algalInterpolation,@Spell
syntax region algalString start=/"""/ end=/"""/ contains=algalEscape,algalInterpolation,@Spell
syntax match algalEscape /\\\%(["\\\/bfnrt]\|u\x\{4}\)/ contained
syntax region algalInterpolation matchgroup=algalDelimiter start=/\\(/ end=/)\|$/ contained contains=@algalInserted
syntax region algalParentheses start=/(/ end=/)\|$/ contained contains=@algalInserted
syntax region algalNested matchgroup=algalBracket start=/[[({]/ end=/[])}]/ contained contains=@algalInserted,algalNested,algalComment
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
highlight default link algalImported Function
highlight default link algalImportedAs Keyword
highlight default link algalImportedType Type
highlight default link algalInclude Include
highlight default link algalKey Identifier
highlight default link algalKeyword Keyword
highlight default link algalModifier StorageClass
highlight default link algalNumber Number
highlight default link algalOffer Function
highlight default link algalOperator Operator
highlight default link algalProgramName Function
highlight default link algalRecordName Type
highlight default link algalRepeat Repeat
highlight default link algalString String
highlight default link algalStructure Keyword
highlight default link algalTodo Todo
highlight default link algalType Type
highlight default link algalUnattended StorageClass
highlight default link algalUnionName Type
highlight default link algalVariant Constant

let b:current_syntax = 'algal'
