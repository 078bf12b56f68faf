-- Starts `hmmc lsp` for .hmm files in Neovim 0.7 and later.
-- vim.g.hmmc_path names the command, and vim.g.hmmc_lsp = false leaves the server to other plugins.

local client_id

local function attach(buffer, config)
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = buffer })
    return
  end
  if not (client_id and vim.lsp.get_client_by_id(client_id)) then
    client_id = vim.lsp.start_client(config)
  end
  vim.lsp.buf_attach_client(buffer, client_id)
  vim.bo[buffer].omnifunc = "v:lua.vim.lsp.omnifunc"
  vim.bo[buffer].tagfunc = "v:lua.vim.lsp.tagfunc"
end

local function show_hints(_, buffer)
  if vim.fn.has("nvim-0.10") == 1 then
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end
end

local function start(event)
  local command = vim.g.hmmc_path or "hmmc"
  if vim.g.hmmc_lsp == false or vim.g.hmmc_lsp == 0 then
    return
  end
  if vim.fn.executable(command) == 0 then
    local advice = "install it with `cargo install --locked --path .` in its checkout, or set g:hmmc_path"
    vim.notify_once(("`%s` was not found: %s"):format(command, advice), vim.log.levels.WARN)
    return
  end
  attach(event.buf, { name = "hmmc", cmd = { command, "lsp" }, on_attach = show_hints })
end

vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("hmmc", {}),
  pattern = "hmm",
  callback = start,
})
