include(GNUInstallDirs)

# The program describes itself, so the manual page and the completions cannot fall behind.
set(generated "${PROJECT_BINARY_DIR}/generated")
set(described "")
foreach(kind man bash zsh fish)
  add_custom_command(OUTPUT "${generated}/${kind}" DEPENDS regress
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
    COMMAND regress completions ${kind} > "${generated}/${kind}")
  list(APPEND described "${generated}/${kind}")
endforeach()
add_custom_target(manual ALL DEPENDS ${described})

install(TARGETS regress)
install(FILES "${generated}/man" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" RENAME regress.1)
install(FILES "${generated}/bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME regress)
install(FILES "${generated}/fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d" RENAME regress.fish)
install(FILES "${generated}/zsh" DESTINATION "${CMAKE_INSTALL_DATADIR}/regress" RENAME completions.zsh)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/regress")
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(FILES README.md LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}")
# The chart library is part of the program, so its licence goes along.
install(FILES /usr/share/doc/libjs-dygraphs/copyright DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright.dygraphs OPTIONAL)

set(CPACK_PACKAGE_CONTACT "The regress maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_STRIP_FILES ON)
include(CPack)
