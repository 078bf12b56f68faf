" The models of HMMER, StochHMM and SNAP end in .hmm too.
autocmd BufRead,BufNewFile *.hmm
      \ if getline(1) !~# '^\%(HMMER[23]\|#STOCHHMM MODEL FILE\|zoeHMM\)' | setlocal filetype=hmm | endif
