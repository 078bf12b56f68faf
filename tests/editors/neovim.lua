-- Drives `hmmc lsp` from headless Neovim, with the plugin in editors/vim.

local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
local PATIENCE_MS = 20000

local function equal(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function wait(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), "gave up waiting for " .. what)
end

local function open(lines, line_end)
  local path = vim.fn.tempname() .. ".hmm"
  local file = assert(io.open(path, "wb"))
  file:write(table.concat(lines, line_end), line_end)
  file:close()
  vim.cmd("edit! " .. path)
  return path
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function after_edit(what, action)
  local tick = vim.b.changedtick
  action()
  wait(what, function()
    return vim.b.changedtick ~= tick
  end)
end

-- The emoji is four bytes, two UTF-16 units and one character, so no two ways of counting agree.
local function fixes_and_renames(line_end)
  local path = open({
    "# Würfel 🎲",
    "alphabet {a, b}",
    'state "é🎲" emits uniform',
    "state fair emits {a: 0.9, b: rest}",
    "begin -> fair",
    '"é🎲" -> {"é🎲": 0.5, fiar: 0.5}',
    'fair -> {"é🎲": 0.5, fair: 0.5}',
    'expect path "a" = "fair"',
  }, line_end)
  wait("the diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local found = vim.diagnostic.get(0)
  equal({ #found, found[1].code, found[1].lnum }, { 1, "unknown-name", 5 })
  equal(lines()[6]:sub(found[1].col + 1, found[1].end_col), "fiar")

  vim.api.nvim_win_set_cursor(0, { 6, found[1].col })
  after_edit("the fix", vim.lsp.buf.code_action)
  equal(lines()[6], '"é🎲" -> {"é🎲": 0.5, fair: 0.5}')
  wait("the diagnostic to go", function()
    return #vim.diagnostic.get(0) == 0
  end)

  vim.api.nvim_win_set_cursor(0, { 7, (lines()[7]:find("fair:")) })
  after_edit("the rename", function()
    vim.lsp.buf.rename("honest")
  end)
  after_edit("the formatting", vim.lsp.buf.format or vim.lsp.buf.formatting)
  vim.cmd("silent write")
  local expected = {
    "# Würfel 🎲",
    "alphabet {a, b}",
    'state "é🎲"  emits uniform',
    "state honest emits {a: 0.9, b: rest}",
    "begin  -> honest",
    '"é🎲"  -> {"é🎲": 0.5, honest: 0.5}',
    'honest -> {"é🎲": 0.5, honest: 0.5}',
    'expect path "a" = "honest"',
  }
  equal(assert(io.open(path, "rb")):read("*a"), table.concat(expected, line_end) .. line_end)
end

local function highlights()
  open({ 'state state emits order 1 uniform label "x" # note', "state -> {state: 1e-3, end: rest}" }, "\n")
  local function group(line, text, from)
    local column = lines()[line]:find(text, from, true)
    return vim.fn.synIDattr(vim.fn.synID(line, column, true), "name")
  end
  equal({ group(1, "state"), group(1, "state", 2), group(1, "emits") }, { "hmmStatement", "hmmName", "hmmClause" })
  equal({ group(1, "order"), group(1, "x"), group(1, "note") }, { "hmmModifier", "hmmString", "hmmComment" })
  equal({ group(2, "state"), group(2, "state:"), group(2, "-3") }, { "hmmName", "", "hmmNumber" })
end

local function indents_as_the_formatter_does()
  local examples = vim.fn.glob(root .. "/examples/*.hmm", false, true)
  assert(#examples > 0)
  for _, example in ipairs(examples) do
    local formatted = vim.fn.systemlist({ vim.g.hmmc_path, "fmt" }, vim.fn.readfile(example))
    open(vim.tbl_map(vim.trim, formatted), "\n")
    vim.cmd("silent normal! gg=G")
    for number, line in ipairs(lines()) do
      -- A comment above a `then` line belongs to the statement, which only the parser can tell.
      equal(line, line:match("^%s*#") and line or formatted[number])
    end
  end
end

local function leaves_hmmer_alone()
  open({ "HMMER3/f [3.3.2 | Nov 2020]", "NAME  globin" }, "\n")
  assert(vim.bo.filetype ~= "hmm")
end

local function main()
  -- Stands in for the user, who picks the first fix.
  vim.ui.select = function(items, _, choose)
    choose(items[1], 1)
  end
  fixes_and_renames("\n")
  fixes_and_renames("\r\n")
  vim.g.hmmc_lsp = false
  highlights()
  indents_as_the_formatter_does()
  leaves_hmmer_alone()
end

local passed, failure = xpcall(main, debug.traceback)
io.stdout:write(passed and "\nNeovim: passed\n" or failure .. "\n")
vim.cmd(passed and "qall!" or "cquit")
