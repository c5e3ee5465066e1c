-- Types a dominance error into a.ir, undoes it, hovers over the pass, runs its lens twice at once,
-- moves the pipeline to a file and saves.

local function await(what, condition)
  assert(vim.wait(240000, condition, 10), "gave up on " .. what)
end

local function request(method, params)
  local client = vim.lsp.get_clients({ name = "passlens" })[1]
  local response = assert(client:request_sync(method, params, 240000, 0))
  assert(not response.err, vim.inspect(response.err))
  return response.result, client
end

-- `nvim -l` is verbose, which makes it an error to jump away from an empty line.
vim.o.verbose = 0
vim.cmd.edit("a.ir")
vim.cmd([[%substitute/store i32 %x/store i32 %sum/]])
await("the diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local under = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
assert(found.code == "dominance" and under[1] == "%sum", vim.inspect(found))
vim.cmd.undo()
await("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)

vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.fn.search("mem2reg")
await("the hover", function()
  local hover = request("textDocument/hover", vim.lsp.util.make_position_params(0, "utf-8"))
  return hover ~= nil and hover.contents.value:find("Invalidated") ~= nil
end)

local document = { textDocument = vim.lsp.util.make_text_document_params(0) }
local lenses, client
await("the lens", function()
  lenses, client = request("textDocument/codeLens", document)
  return #lenses > 0 and lenses[1].command.command == "passlens.applyPass"
end)
assert(lenses[1].command.title == "Apply mem2reg", vim.inspect(lenses))
local answers = 0
for _ = 1, 2 do
  client:exec_cmd(lenses[1].command, { bufnr = 0 }, function() answers = answers + 1 end)
end
await("both answers", function() return answers == 2 end)
await("the edit", function() return vim.fn.search("alloca", "nw") == 0 end)
vim.cmd.write("applied.ir")

local source = vim.api.nvim_get_current_buf()
vim.api.nvim_win_set_cursor(0, { 1, 0 })
vim.fn.search("mem2reg")
await("the action", function()
  local params = vim.lsp.util.make_range_params(0, "utf-8")
  params.context = { diagnostics = {} }
  return vim.iter(request("textDocument/codeAction", params)):any(function(it) return it.title:find("^Move") end)
end)
vim.lsp.buf.code_action({ apply = true, filter = function(it) return it.title:find("^Move") end })
await("the new file", function() return vim.api.nvim_get_current_buf() ~= source end)
vim.cmd.wall()
