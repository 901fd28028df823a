"""Numba's compiler, without the work that our kernels do not need.

Numba optimises every helper and makes machine code of it, and then does both again in each function that calls it.
Here that happens once, in the kernel. Each override only leaves work out, so if Numba renames what it overrides,
compiling is slower and nothing else changes.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types.misc import unliteral
from numba.extending import lower_builtin, type_callable

from contexttree.runtime import progress
from contexttree.runtime.prefetching import prefetch

is_kept = True
"""Whether there is a folder to keep compiled kernels in."""


class _KernelLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module, which come later, cover these."""
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_KernelLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # the copy that callers take
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM emits no code for these
        super()._finalize_specific()


class KernelCompiler(Compiler):
    library = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        progress.display.compiling(is_kept)
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class HelperCompiler(KernelCompiler):
    library = _HelperLibrary


def without_literals(helper: Any) -> Any:
    """Numba would compile a helper again for each constant that it is given. Inlining uses the constant anyway."""
    resolve = helper.get_call_template
    helper.get_call_template = lambda arguments, keywords: resolve(tuple(map(unliteral, arguments)), keywords)
    return helper


@type_callable(prefetch)
def _type_of_prefetch(_: Any) -> Any:
    return lambda array, index: types.none


@lower_builtin(prefetch, types.Array, types.Integer)
def _code_of_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.bitcast(builder.gep(array.data, [arguments[1]]), cgutils.voidptr_t)
    options = [
        cgutils.int32_t(option) for option in (0, 3, 1)
    ]  # to read; into every level; of the data cache
    kind = ir.FunctionType(ir.VoidType(), [address.type, *(option.type for option in options)])
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *options]
    )
    return context.get_dummy_value()
