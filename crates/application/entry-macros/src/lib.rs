//! The attributes that turn safe functions into OpenCL and CUDA entry points, and the macros with
//! which those refuse a call.
//!
//! They only write the glue. What the glue does is in the `edge` module of each driver.

#![forbid(unsafe_code)]

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Expr, FnArg, ItemFn, Pat, ReturnType, Token, Type, parse_macro_input, parse_quote};

/// `#[cl_entry(clName)]` puts a C function `clName` beside the function that it marks.
///
/// Each parameter is made from one or more C arguments by `FromC`, and a refusal calls it by its
/// name, so use the specification's. A function that returns `ClResult<()>` gives a C function that
/// returns the error code. Any other gives one that returns a pointer and takes `errcode_ret` last.
#[proc_macro_attribute]
pub fn cl_entry(
    name: proc_macro::TokenStream,
    function: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let name = parse_macro_input!(name as Ident);
    let function = parse_macro_input!(function as ItemFn);
    let entry = c_function(&name, &function).unwrap_or_else(syn::Error::into_compile_error);
    // The specification chooses the parameters.
    quote!(#[allow(clippy::too_many_arguments)] #[inline] #function #entry).into()
}

/// `#[cu_entry(cuName, cuName_ptsz)]` exports a C function under each of the names.
///
/// Each parameter is made from one C argument by `FromC`, and a refusal calls it by its name. Under
/// a name that ends in `_ptsz` or `_ptds`, the null stream is the calling thread's own.
#[proc_macro_attribute]
pub fn cu_entry(
    names: proc_macro::TokenStream,
    function: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let names = parse_macro_input!(names with Punctuated::<Ident, Token![,]>::parse_terminated);
    let function = parse_macro_input!(function as ItemFn);
    let entries = names
        .iter()
        .map(|name| cuda_function(name, &function).unwrap_or_else(syn::Error::into_compile_error));
    quote!(#[allow(clippy::too_many_arguments)] #function #(#entries)*).into()
}

/// `refusal!(CODE, "reason {value}")` makes a `Refusal`. Its sentence calls arguments by the API's names.
#[proc_macro]
pub fn refusal(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let Head(code, reason) = parse_macro_input!(input);
    quote!(crate::edge::Refusal::new(#code, format_args!(#reason))).into()
}

/// Returns a [`refusal!`].
#[proc_macro]
pub fn refuse(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let refusal = TokenStream::from(refusal(input));
    quote!(return Err(#refusal)).into()
}

/// `require!(rule, CODE, "reason")` states a rule of the API, and the refusal for breaking it.
#[proc_macro]
pub fn require(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let Head(rule, rest) = parse_macro_input!(input);
    let refuse = TokenStream::from(refuse(rest.into()));
    quote!(match #rule { true => {} false => #refuse }).into()
}

/// A macro's first argument, and the others.
struct Head(Expr, TokenStream);

impl Parse for Head {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (first, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
        Ok(Self(first, input.parse()?))
    }
}

fn cuda_function(name: &Ident, function: &ItemFn) -> syn::Result<TokenStream> {
    let parameters: Vec<_> =
        function.sig.inputs.iter().map(Parameter::new).collect::<syn::Result<_>>()?;
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
    let names: Vec<_> = parameters.iter().map(Parameter::public_name).collect();
    let values: Vec<_> = names.iter().map(|name| format_ident!("{name}_raw")).collect();
    let per_thread = ["_ptsz", "_ptds"].iter().any(|suffix| name.to_string().ends_with(suffix));
    let callee = &function.sig.ident;
    // One type serves for all pointers, and only its alias says which way the data goes.
    let shows = parameters.iter().zip(&names).zip(&values).map(|((parameter, name), value)| {
        match &*parameter.ty.to_token_stream().to_string().replace(' ', "") {
            "In<c_char>" => quote!(crate::edge::show_text(_shown, #name, #value)),
            ty if ty.starts_with("Out<") => quote!(crate::edge::show_output(_shown, #name, #value)),
            "u64" if matches!(&**name, "address" | "from" | "to") => {
                quote!(_shown.add(#name, format!("{:#x}", #value)))
            }
            "DefaultStream" => TokenStream::new(),
            _ => quote!(_shown.add_plain(#name, &#value)),
        }
    });
    Ok(quote! {
        #[unsafe(no_mangle)]
        #[allow(non_snake_case, improper_ctypes_definitions, unused_unsafe)]
        unsafe extern "C" fn #name(#(#values: <#types as crate::edge::FromC>::C),*) -> u32 {
            // SAFETY: the arguments are still as the application passed them.
            let show = move |_shown: &mut crate::edge::Shown| { #(unsafe { #shows };)* };
            crate::edge::enter(stringify!(#name), show, move || #callee(#(
                // SAFETY: the application passes what the API asks for, and the callee, which is
                // generic over lifetimes, cannot keep a borrow past the call.
                unsafe {
                    let place = crate::edge::Parameter { name: #names, per_thread: #per_thread };
                    <#types as crate::edge::FromC>::from_c(#values, place)
                }
            ),*))
        }
    })
}

fn c_function(name: &Ident, function: &ItemFn) -> syn::Result<TokenStream> {
    let parameters: Vec<_> =
        function.sig.inputs.iter().map(Parameter::new).collect::<syn::Result<_>>()?;
    let declarations = parameters.iter().map(Parameter::c_declarations);
    let types: Vec<_> = parameters.iter().map(|parameter| parameter.ty).collect();
    let values: Vec<_> = parameters.iter().map(Parameter::c_value).collect();
    let names: Vec<_> = parameters.iter().map(Parameter::public_name).collect();

    let callee = &function.sig.ident;
    let call = quote! {
        crate::edge::Call {
            name: stringify!(#name),
            // SAFETY: the application passes what the specification asks for.
            context: move || unsafe {
                None #(.or_else(|| <#types as crate::edge::FromC>::context(#values)))*
            },
            // SAFETY: the arguments are still as the application passed them.
            show: move |_shown: &mut crate::edge::Shown| {
                #(unsafe { <#types as crate::edge::FromC>::show(#values, #names, _shown) };)*
            },
        }
    };
    let body = quote! {
        // SAFETY: the application passes what the specification asks for, and the callee, which is
        // generic over lifetimes, cannot keep a borrow past the call.
        #[inline(always)]
        move || #callee(#(unsafe { <#types as crate::edge::FromC>::from_c(#values, #names) }?),*)
    };

    let returns_code: ReturnType = parse_quote!(-> ClResult<()>);
    let output = &function.sig.output;
    let rest = if quote!(#output).to_string() == quote!(#returns_code).to_string() {
        quote! {
            (#(#declarations,)*) -> i32 {
                #call.code(#body)
            }
        }
    } else {
        quote! {
            (#(#declarations,)* errcode_ret: *mut i32) -> *mut ::std::ffi::c_void {
                // SAFETY: `errcode_ret` is null or writable.
                #call.pointer(unsafe { crate::edge::Out::new(errcode_ret) }, #body)
            }
        }
    };
    Ok(quote! {
        #[allow(non_snake_case)]
        pub(crate) unsafe extern "C" fn #name #rest
    })
}

struct Parameter<'a> {
    name: &'a Ident,
    ty: &'a Type,
}

impl<'a> Parameter<'a> {
    fn new(input: &'a FnArg) -> syn::Result<Self> {
        if let FnArg::Typed(typed) = input
            && let Pat::Ident(pattern) = &*typed.pat
        {
            return Ok(Self { name: &pattern.ident, ty: &typed.ty });
        }
        Err(syn::Error::new_spanned(input, "an entry point's parameters must be plain names"))
    }

    fn public_name(&self) -> String {
        self.name.to_string().trim_start_matches('_').to_owned()
    }

    /// The names of the C arguments that this parameter stands for.
    fn c_names(&self) -> Vec<Ident> {
        let mentions = |names: &[&str]| {
            let mut tokens = self.ty.to_token_stream().into_iter();
            tokens.any(|token| names.contains(&token.to_string().as_str()))
        };
        let count = if mentions(&["SyncPoints"]) {
            4
        } else if mentions(&["InfoOut", "ListOut", "Events", "Recorder"]) {
            3
        } else if mentions(&["Handles", "Callback", "Pitches", "Pattern", "Pointers", "Queues"]) {
            2
        } else {
            1
        };
        (0..count).map(|part| format_ident!("{}_{part}", self.public_name())).collect()
    }

    fn c_declarations(&self) -> TokenStream {
        let ty = self.ty;
        let whole = quote!(<#ty as crate::edge::FromC>::C);
        match &self.c_names()[..] {
            [name] => quote!(#name: #whole),
            names => {
                let parts = 0..names.len();
                quote!(#(#names: <#whole as crate::edge::Part<#parts>>::Type),*)
            }
        }
    }

    fn c_value(&self) -> TokenStream {
        match &self.c_names()[..] {
            [name] => quote!(#name),
            names => quote!((#(#names),*)),
        }
    }
}
