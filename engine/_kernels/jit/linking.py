"""Have numba optimise a kernel, and make its machine code, just once.

Left alone, it does both for each helper, and again for each helper that calls that one. Here a
helper is only tidied, and an entry then links all the helpers that it can reach.
"""

import graphlib
from types import SimpleNamespace
from typing import Any

from llvmlite.binding import Linkage, create_new_module_pass_manager
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout
        passes = create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.run(module, self.codegen._pass_builder())

    def reached(self) -> list[Any]:
        """Return all libraries that this one needs. A caller comes first, or LLVM drops it."""
        callees, pending = {}, [self]
        while pending:
            if (library := pending.pop()) not in callees:
                callees[library] = library.called() if isinstance(library, _Library) else []
                pending += callees[library]
        return list(graphlib.TopologicalSorter(callees).static_order())[-2::-1]

    def called(self) -> list[Any]:
        return self._linking_libraries  # type: ignore[no-any-return]


class _EntryLibrary(_Library):
    def finalize(self) -> None:
        self._linking_libraries = self.reached()
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal  # so LLVM may drop the arguments it never reads
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _HelperLibrary(_Library):
    def finalize(self) -> None:
        self._finalized = True
        self._codegen = SimpleNamespace(set_env=lambda *_: None)  # it has no code to set that in

    def get_pointer_to_function(self, name: str) -> int:
        self.finalize()
        return 0


class EntryCompiler(Compiler):  # type: ignore[misc]
    library: type[_Library] = _EntryLibrary

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = self.library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()


class HelperCompiler(EntryCompiler):
    library = _HelperLibrary
