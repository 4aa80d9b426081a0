/* The page's script and style, as scripts/page leaves them; both are empty in a build without the page. */
        .section .rodata
        .globl rs_page_script, rs_page_style
rs_page_script:
        .incbin "build/page/app.js"
        .byte 0
rs_page_style:
        .incbin "build/page/app.css"
        .byte 0
        .section .note.GNU-stack, "", %progbits
