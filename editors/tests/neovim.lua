-- Opens a scene with a misspelt texture, applies the quick fix, and saves.

local function wait_for_diagnostic_count(expected_count)
  local is_reached = vim.wait(30000, function()
    return #vim.diagnostic.get(0) == expected_count
  end)
  assert(is_reached, "unexpected diagnostics: " .. vim.inspect(vim.diagnostic.get(0)))
end

vim.cmd.edit("scenes/lamp.ptscn")
wait_for_diagnostic_count(1)
local diagnostic = vim.diagnostic.get(0)[1]
assert(diagnostic.code == "missing-asset", diagnostic.message)

vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
vim.lsp.buf.code_action({ apply = true })
wait_for_diagnostic_count(0)
vim.cmd.write()
