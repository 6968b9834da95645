-- Gives a product a second form, which a plan picks if there are only a few rows. Such a product is all reading of
-- weights, and its launch costs as much again. So that form also computes the norm before it, and the steps that
-- combine the two halves of its columns.

local fused_op = require("fusion.fused_op")
local groups = require("fusion.groups")
local host = require("host")
local nodes = require("graph.nodes")
local shapes = require("lib.shapes")
local sizes = require("lib.sizes")
local util = require("lib.util")

local MOST_ROWS = 8

local few_rows = {}

local function is_constant_row(node, length)
  return node.kind == "constant" and node.shape[#node.shape] == length and shapes.count(node.shape) == length
end

-- The norm that gives a node, through a cast at most.
local function norm_of(node)
  local norm = nodes.built_in_name(node) == "cast" and node.inputs[1] or node
  local has_rows = norm.op and norm.op.rules == "norm" and util.all({ table.unpack(norm.inputs, 2) }, function(input)
    return is_constant_row(input, node.shape[#node.shape])
  end)
  return has_rows and norm or nil
end

local function is_half(node, whole, number)
  local options, width = node.options, whole.shape[#whole.shape] / 2
  return node.name == "slice" and shapes.place(whole.shape, options.axis) == #whole.shape and options.step == 1
    and options.count == width and options.start == (number - 1) * width
end

-- The steps that alone read a product, as its two halves.
local function gate_of(grouping, product)
  local users = grouping.graph.users[product]
  local halves = util.map({ 1, 2 }, function(number)
    return util.first(users, function(user) return is_half(user, product, number) end)
  end)
  local steps = #users == 2 and #halves == 2 and not grouping:is_stored(product) and grouping:map_after(halves[1])
  if steps and steps == grouping:map_after(halves[2]) and shapes.covers(halves[1].shape, steps.root.shape) then
    return steps, halves
  end
  return nil
end

-- A group like this one, whose steps take their `results` from the form for few rows. Nil if it is past a limit.
local function regrouped(group, results, form, norm)
  local inputs, product = util.merged(group.inputs), form.product
  for _, result in ipairs(results) do
    inputs[result] = nil
  end
  local anchor = nodes.new(util.merged(form.make(norm, #results == 2), { kind = "op", type = product.type,
    origin = product.origin, label = norm and norm.label .. "+" .. product.label or product.label }))
  local steps = groups.steps_of(group)
  local further = groups.input_list({ inputs = inputs, members = steps })
  local params = util.merged(group.params, groups.alone(anchor).params)
  if #anchor.inputs + #further > groups.MAX_INPUTS or util.count(params) > host.max_operands then
    return nil
  end
  anchor.serial = product.serial
  return { anchor = anchor, results = results, inputs = inputs, members = util.joined({ anchor }, steps),
    root = group.root == product and anchor or group.root }
end

local function alternative(grouping, form)
  local product = form.product
  local group, results = gate_of(grouping, product)
  if not group or groups.has_quantised(group) or not form.takes_pairs then
    group, results = grouping.group_of[product], { product }
  end
  local norm = grouping.fuses and norm_of(product.inputs[1])
  return group.root, norm and regrouped(group, results, form, norm) or regrouped(group, results, form, nil)
end

-- Once the nodes have their groups. Gives a list of a `product`, the `root` that has the second form, and its `fields`.
function few_rows.find(grouping, known)
  return util.map(grouping.graph.list, function(node)
    local form = node.kind == "op" and node.op.for_few_rows and not node.shape.leading and node.op.for_few_rows(node)
    local rows = form and shapes.count(node.shape, 1, #node.shape - 1)
    if not form or sizes.is_at_most(MOST_ROWS + 1, rows) then
      return nil
    end
    local root, group = alternative(grouping, util.merged(form, { product = node }))
    return group and { product = node, root = root, fields = fused_op(group, known), rows = rows }
  end)
end

-- Once the groups are ops. Each root becomes a pick between its two forms.
function few_rows.add(found)
  for _, each in ipairs(found) do
    local root, index = each.root, sizes.less(MOST_ROWS, each.rows)
    each.product.has_many_rows, root.has_many_rows = true, true
    local few, many = util.merged(root, each.fields), util.merged(root)
    local fields = index == 0 and few or util.merged(root, { kind = "view", name = "pick", inputs = { few, many },
      options = { index = index }, op = false, params = false })
    for key, value in pairs(fields) do
      root[key] = value or nil
    end
  end
end

return few_rows
