-- What only NVIDIA's compilers take.

return function(h)
  -- The condition of an #if that holds where inline PTX compiles.
  function h.has_ptx()
    return h.use("HAS_PTX", "lib/nvidia.cl", {})
  end

  -- The same, where the compiler is clang and not the driver's own.
  function h.has_clang_ptx()
    return "defined(__NVPTX__)"
  end

  function h.shuffle_xor(value, bits)
    return ("%s(%s, %s)"):format(h.use("shuffle_xor", "lib/shuffle_xor.cl", {}), value, bits)
  end

  -- An empty asm statement, after which the compiler knows nothing of `count` registers. Each # in `variable` stands
  -- for a register's number. `how` may say that they are `floats`, and that the statement `stays` where it is.
  function h.hide_registers(count, variable, how)
    local constraint = how.floats and "f" or "r"
    return ('__asm__%s("" : %s)'):format(how.stays and " volatile" or "",
      h.each(count, ('"+%s"(%s)'):format(constraint, variable)))
  end
end
