"""How this package uses numba: one set of flags, one cache, and a cheap way to hand state to a kernel."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.experimental import structref

Function = TypeVar("Function", bound=Callable[..., Any])

# Not `nnan` or `ninf`: kernels test their input for NaN, and a fresh DTW column is infinite.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _cache_folder() -> Path:
    # numba misses a change to a kernel that another file's kernel calls, so the name covers them all.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    version = hashlib.sha256(
        b"".join(source for source in sources if b"kernels.compilation" in source or b"@intrinsic" in source)
    ).hexdigest()
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("gestured", appauthor=False)
    return Path(root, f"kernels-{version[:12]}")


_CACHE = _cache_folder()


class _Cache(FunctionCache):  # type: ignore[misc]
    """A power cut or a full disk costs a compilation, and nothing more."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    """An inner kernel's code. It only runs linked into a kernel, which optimises it then.

    numba would also optimise it and make machine code for it alone, which takes over a third of the time.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        whole: Any = vars(self)["_final_module"]
        self._final_module = self._codegen.create_library(self.name)._final_module
        globals_alone = "\n".join(str(each) for each in whole.global_variables if "NumbaEnv" in each.name)
        self._final_module.link_in(llvmlite.binding.parse_assembly(globals_alone))
        super()._finalize_final_module()
        self._final_module = whole


class _InnerCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> object:
        self.state.library = _Unoptimised(self.state.targetctx.codegen(), "inner")
        return super().define_pipelines()


def _compile(function: Function, **options: object) -> Any:
    return numba.njit(fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True, **options)(function)


def kernel(function: Function) -> Function:
    """Compiled on first use and cached. It lets other threads run meanwhile."""
    compiled = _compile(function, nogil=True)
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    with suppress(RuntimeError):  # no folder can be written
        cache = _Cache(function)
        if Path(cache.cache_path).is_relative_to(_CACHE):  # numba's other folders do not have the version in their name
            compiled._cache = cache
    numba.config.CACHE_DIR = theirs
    return cast(Function, compiled)


def inner_kernel(function: Function) -> Function:
    """For a kernel's use alone. It cannot allocate, so its arrays need no reference counting."""
    compiled = _compile(function, _nrt=False, no_cpython_wrapper=True, pipeline_class=_InnerCompiler)
    resolve = compiled.get_call_template  # which would compile it again for each constant that it is called with
    compiled.get_call_template = lambda types, keywords: resolve(tuple(map(numba.types.unliteral, types)), keywords)
    return cast(Function, compiled)


def is_cached(function: Callable[..., Any]) -> bool:
    return any(_CACHE.glob(f"*/*.{function.__name__}-*.nbi"))


def kernel_for(owner: str, function: Function, *, inner: bool = False, **names: object) -> Function:
    """A copy of a plain function, with these global names bound, compiled and cached under a name of its own."""
    copy = FunctionType(function.__code__, {**function.__globals__, **names}, f"{function.__name__}_{owner}")
    copy.__qualname__, copy.__module__ = copy.__name__, function.__module__
    return cast(Function, (inner_kernel if inner else kernel)(copy))


@structref.register
class _BoxType(numba.types.StructRef):  # type: ignore[misc]
    pass


class Box(structref.StructRefProxy):  # type: ignore[misc]
    """Holds a tuple of arrays as `contents`. Passing it to a kernel costs as much as passing one array."""

    contents: Any


structref.define_proxy(Box, _BoxType, ["contents"])
