vim.filetype.add({ extension = { algal = "algal" } })
