//! `wasm-bindgen --target web INPUT --out-dir FOLDER --out-name demo`, without the HTTP client and
//! server that make the whole tool slow to build. `scripts/web` builds this.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, input, folder] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: wasm-bindgen INPUT FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.web(true)?.omit_default_module_path(false).input_path(input).out_name("demo");
    Ok(bindgen.generate(folder)?)
}
