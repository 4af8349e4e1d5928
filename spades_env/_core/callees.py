"""A kernel as other kernels call it: compiled only as far as LLVM's bitcode.

Numba gives every function a Python wrapper, optimises it with all that it calls, and makes machine
code of it, then does the last two again in each caller. Here only the outermost kernel pays.
"""

import pickle
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba import types
from numba.core import caching, codegen, compiler, serialize
from numba.core.registry import CPUDispatcher

from spades_env._core.kernel_cache import entry, recall, store


class _Bitcode(codegen.JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        """Left to the outermost kernel."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _Pipeline(compiler.Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.flags.no_cpython_wrapper = self.state.flags.no_compile = True
        self.state.library = _Bitcode(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _BitcodeCache(caching.NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _entry(self, signature: Any, generator: Any) -> Any:
        return entry(self._function, "bitcode", str(signature), generator.magic_tuple())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if not (data := recall(self._entry(sig, target_context.codegen()))):
            return None
        bitcode, fndesc, signature = pickle.loads(data)
        library = _Bitcode(target_context.codegen(), fndesc.qualname)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalize_final_module()
        return compiler.compile_result(library=library, fndesc=fndesc, signature=signature)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # addresses that hold in this process only
            cres.fndesc.typemap = cres.fndesc.calltypes = None  # no longer needed, and large
            parts = cres.library._final_module.as_bitcode(), cres.fndesc, cres.signature
            store(self._entry(sig, cres.codegen), serialize.dumps(parts))


def _widened(kind: Any) -> Any:
    """Numba would compile a function again for each constant, and each width of integer."""
    kind = types.unliteral(kind)
    return types.int64 if kind in types.signed_domain else kind


class Callee(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=_Pipeline)
        self._cache = _BitcodeCache(function)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        named = {name: _widened(kind) for name, kind in dict(kws).items()}
        return super().get_call_template(tuple(map(_widened, args)), named)

    def add_overload(self, cres: Any) -> None:
        """With no entry point to be known by, it is known by its description."""
        self.overloads[tuple(cres.signature.args)] = cres
        self.targetctx.insert_user_function(cres.fndesc, cres.fndesc, [cres.library])

    def get_overload(self, sig: Any) -> Any:
        compiled: Any = self.overloads[tuple(sig)]
        return compiled.fndesc
